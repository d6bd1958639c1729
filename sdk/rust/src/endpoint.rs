//! Where the referee is, and how to know that it is the referee.

use std::error::Error;
use std::path::Path;
use std::{env, sync::Arc, time::Duration};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tonic::transport::{ClientTlsConfig, Endpoint};

// Keeps a remote bot's idle stream open through NAT, and notices when it is dead.
const PING_EVERY: Duration = Duration::from_secs(60);
const DIAL_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) fn endpoint(address: &str) -> Result<Endpoint, String> {
    let parse = |uri: String| {
        Endpoint::from_shared(uri).map_err(|_| {
            format!("SPADES_ADDRESS is {address:?}; write host:port, unix:PATH or tls://host:port")
        })
    };
    let endpoint = match address.strip_prefix("tls://") {
        Some(host) => with_tls(parse(format!("https://{host}"))?)?,
        None if address.starts_with("unix:") => parse(address.to_owned())?,
        None => parse(format!("http://{address}"))?,
    };
    Ok(endpoint
        .connect_timeout(DIAL_TIMEOUT)
        .http2_keep_alive_interval(PING_EVERY))
}

fn with_tls(endpoint: Endpoint) -> Result<Endpoint, String> {
    let config = ClientTlsConfig::new().timeout(DIAL_TIMEOUT);
    let endpoint = match env::var_os("SPADES_CA_FILE").filter(|file| !file.is_empty()) {
        None => endpoint.tls_config(config.with_native_roots()),
        Some(file) => {
            let trusted = Trusted::read(file.as_ref()).map_err(|error| {
                format!("Cannot read SPADES_CA_FILE {}: {error}", file.display())
            })?;
            endpoint.tls_config_with_verifier(config, Arc::new(trusted))
        }
    };
    endpoint.map_err(|error| format!("Cannot set up TLS: {}", error.source().unwrap_or(&error)))
}

/// The certificates of SPADES_CA_FILE. `openssl req -x509` marks a self-signed certificate as an
/// authority, and rustls alone would not let a server present it, as the other SDKs do.
#[derive(Debug)]
struct Trusted {
    certificates: Vec<CertificateDer<'static>>,
    usual: Arc<WebPkiServerVerifier>,
}

impl Trusted {
    fn read(file: &Path) -> Result<Trusted, Box<dyn Error>> {
        let pem = std::fs::read(file)?;
        let pem = pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&pem);
        let certificates = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>()?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        if roots.is_empty() {
            return Err("it holds no PEM certificate".into());
        }
        // Deprecated for lacking post-quantum algorithms; aws-lc has them but is a far larger build.
        #[allow(deprecated)]
        let provider = rustls::crypto::ring::default_provider();
        let usual = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.into());
        Ok(Trusted {
            certificates,
            usual: usual.build()?,
        })
    }
}

impl ServerCertVerifier for Trusted {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match self
            .usual
            .verify_server_cert(presented, chain, name, ocsp, now)
        {
            // The dates are checked before this objection is raised, but the name is not.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(objection)))
                if objection.to_string().contains("CaUsedAsEndEntity") =>
            {
                if !self.certificates.contains(presented) {
                    return Err(CertificateError::UnknownIssuer.into());
                }
                verify_server_name(&ParsedCertificate::try_from(presented)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        signer: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.usual
            .verify_tls12_signature(message, signer, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        signer: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.usual
            .verify_tls13_signature(message, signer, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}
