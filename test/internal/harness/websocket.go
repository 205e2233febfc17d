package harness

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// Socket is a WebSocket to a test backend: the tests' long-lived connection.
type Socket struct{ *websocket.Conn }

// Upgrade asks for a WebSocket. It returns an error unless the answer is 101.
func (r Request) Upgrade() (Socket, error) {
	header := http.Header{}
	maps.Copy(header, r.Header)
	if r.Host != "" {
		header.Set("Host", r.Host)
	}
	dialer := websocket.Dialer{TLSClientConfig: r.TLS, HandshakeTimeout: requestTimeout}
	conn, response, err := dialer.Dial("ws"+strings.TrimPrefix(r.URL, "http"), header)
	if err != nil && response != nil {
		err = fmt.Errorf("%w: got %d", err, response.StatusCode)
	}
	return Socket{conn}, err
}

// Hold waits for a WebSocket to open, and keeps it until the test ends.
func (r Request) Hold(t testing.TB) (socket Socket) {
	t.Helper()
	Eventually(t, "a WebSocket to "+r.URL, func() (err error) {
		socket, err = r.Upgrade()
		return err
	})
	t.Cleanup(func() { socket.Close() })
	return socket
}

// Echoes returns an error unless a message still makes the round trip.
func (s Socket) Echoes() error {
	sent := time.Now().String()
	if err := s.NetConn().SetDeadline(time.Now().Add(requestTimeout)); err != nil {
		return err
	}
	if err := s.WriteMessage(websocket.TextMessage, []byte(sent)); err != nil {
		return err
	}
	_, received, err := s.ReadMessage()
	if err == nil && string(received) != sent {
		return fmt.Errorf("sent %q, received %q", sent, received)
	}
	return err
}
