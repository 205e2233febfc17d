package faultproxy

import (
	"context"
	"io"
	"net"
	"strconv"
	"sync"
	"testing"

	"gatewright.dev/test/internal/harness"
)

// Switchboard stands for the controllers' Service, but the test chooses the replica.
type Switchboard struct {
	// Port is where it listens, on loopback.
	Port string

	mutex  sync.Mutex
	target string
	calls  context.Context
	hangUp context.CancelFunc
}

// StartSwitchboard forwards connections to a loopback port.
func StartSwitchboard(t testing.TB, port string) *Switchboard {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Must(t, err)
	board := &Switchboard{Port: strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), hangUp: func() {}}
	board.Switch(port)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for caller, err := listener.Accept(); err == nil; caller, err = listener.Accept() {
			go board.forward(caller)
		}
	}()
	return board
}

// Switch closes the open connections, and sends new ones to this port.
func (s *Switchboard) Switch(port string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.hangUp()
	s.target = "127.0.0.1:" + port
	s.calls, s.hangUp = context.WithCancel(context.Background())
}

func (s *Switchboard) forward(caller net.Conn) {
	defer caller.Close()
	s.mutex.Lock()
	target := s.target
	call, end := context.WithCancel(s.calls)
	s.mutex.Unlock()
	defer end()
	replica, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer replica.Close()
	go func() { _, _ = io.Copy(replica, caller); end() }()
	go func() { _, _ = io.Copy(caller, replica); end() }()
	<-call.Done()
}
