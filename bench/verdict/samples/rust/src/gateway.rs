use std::io::Result;
use std::net::TcpStream;

pub fn dial(target: u16) -> Result<()> {
    TcpStream::connect(("127.0.0.1", target)).map(drop)
}

pub fn ping(port: u16) -> Result<()> {
    dial(port)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reaches_the_server() {
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        ping(server.local_addr().unwrap().port()).unwrap();
    }
}
