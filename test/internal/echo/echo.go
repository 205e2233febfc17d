// Package echo is the backend that the tests route to.
package echo

import (
	"encoding/json"
	"net/http"
	"os"
	"time"

	"github.com/gorilla/websocket"
)

// Reply says who received a request, and in what form.
type Reply struct {
	Backend string
	Pod     string
	Proto   string
	Host    string
	URI     string
	Header  http.Header
}

// Server speaks HTTP/1.1 and h2c. It echoes WebSocket messages, and answers any other request
// with a Reply, after the duration in the query parameter "delay".
func Server(name string) *http.Server {
	protocols := new(http.Protocols)
	protocols.SetHTTP1(true)
	protocols.SetUnencryptedHTTP2(true)
	pod, _ := os.Hostname()
	handler := func(w http.ResponseWriter, r *http.Request) {
		if websocket.IsWebSocketUpgrade(r) {
			echoMessages(w, r)
			return
		}
		if delay, err := time.ParseDuration(r.URL.Query().Get("delay")); err == nil {
			time.Sleep(delay)
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(Reply{name, pod, r.Proto, r.Host, r.RequestURI, r.Header})
	}
	return &http.Server{Handler: http.HandlerFunc(handler), Protocols: protocols}
}

func echoMessages(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	for {
		kind, message, err := conn.ReadMessage()
		if err != nil || conn.WriteMessage(kind, message) != nil {
			return
		}
	}
}
