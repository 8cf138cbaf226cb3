//! Client for cadred: generated gRPC stubs and connecting.
