//! A server whose certificate no system trusts, as behind a company's proxy.

use std::sync::Arc;

use cadre_providers::{Client, FaultClass};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};

use crate::http::model_at;

/// Self-signed, for 127.0.0.1, with the Ed25519 key whose 32 bytes are all 7.
const CERTIFICATE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/providers/loopback.crt");
const PKCS8_HEADER: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";

/// Returns its address. It lists no models.
async fn serve() -> String {
    let chain = vec![CertificateDer::from_pem_file(CERTIFICATE).unwrap()];
    let key = PrivatePkcs8KeyDer::from([PKCS8_HEADER, &[7; 32]].concat());
    let builder = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()));
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = builder.with_single_cert(chain, key.into());
    let acceptor = TlsAcceptor::from(Arc::new(config.unwrap()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("https://{}/v1", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let Ok(stream) = acceptor.accept(socket).await else { continue };
            let mut stream = BufReader::new(stream);
            while stream.read_line(&mut String::new()).await.unwrap() > 2 {}
            stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n[]").await.unwrap();
            stream.shutdown().await.unwrap();
        }
    });
    url
}

#[tokio::test]
async fn an_untrusted_certificate_names_the_variable_that_then_mends_it() {
    let (client, model) = (Client::new(), model_at(&serve().await, "custom"));
    let list_with = async |file: &str| {
        client.take_network_variables(&[("SSL_CERT_FILE".to_owned(), file.to_owned())].into());
        client.list_models(&model.provider, None).await
    };
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    for (file, advice) in
        [("", "Set SSL_CERT_FILE"), ("absent", "is unreadable"), (manifest, "holds no PEM")]
    {
        let fault = list_with(file).await.unwrap_err();
        assert!(
            fault.class == FaultClass::Untrusted && fault.message.contains(advice),
            "{fault:?}"
        );
    }
    assert_eq!(list_with(CERTIFICATE).await, Ok(vec![]));
}
