pub const DEMO_PROJECT: &[(&str, &str)] = &[];
pub(crate) async fn reply(_: &crate::ChatRequest) -> crate::Reply { crate::Reply::default() }
