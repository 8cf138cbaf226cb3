//! Real processes in real sandboxes, aimed only at files and sockets that the tests make.
#![cfg(test)]
#![cfg(unix)]

mod confinement;
mod containers;
mod lending;
mod limits;
mod processes;
mod protected;
mod python;
mod real_tools;
mod rig;
mod toolchains;
