//! To be written.

impl super::Bridge {
    pub fn listen(&self, _: std::net::SocketAddr) -> std::io::Result<()> {
        Err(std::io::Error::other("to be written"))
    }
}
