package gateway

import (
	"fmt"
	"net"
)

func Dial(target int) error {
	connection, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", target))
	if err != nil {
		return err
	}
	return connection.Close()
}

func Ping(port int) error {
	return Dial(port)
}
