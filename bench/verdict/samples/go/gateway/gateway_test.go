package gateway

import (
	"net"
	"testing"
)

func TestReachesTheServer(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	if err := Ping(server.Addr().(*net.TCPAddr).Port); err != nil {
		t.Fatal(err)
	}
}
