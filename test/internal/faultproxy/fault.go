package faultproxy

import (
	"encoding/json"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Fault is one way for reads to fail. The positive ones are HTTP statuses to refuse with.
type Fault int

const (
	// Timeout answers nothing, and lets open watches fall silent.
	Timeout Fault = -1 - iota
	// Reset resets connections.
	Reset
	// Gone lets lists through, and says of every watch that its resourceVersion is too old.
	Gone
	// SecondPage resets open watches, and fails each list after its first object.
	SecondPage
)

// Refusal answers with an HTTP status, and ends open watches cleanly.
func Refusal(status int) Fault { return Fault(status) }

func (f Fault) String() string {
	names := map[Fault]string{Timeout: "Timeout", Reset: "Reset", Gone: "Gone", SecondPage: "SecondPage"}
	if name, ok := names[f]; ok {
		return name
	}
	return strings.ReplaceAll(http.StatusText(int(f)), " ", "")
}

func failure(code int) metav1.Status {
	return metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure,
		Message:  "an injected fault",
		Code:     int32(code),
	}
}

func refuse(w http.ResponseWriter, code int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(failure(code))
}

func reset(w http.ResponseWriter) {
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_ = conn.(interface{ SetLinger(int) error }).SetLinger(0)
		_ = conn.Close()
	}
}

func hang(w http.ResponseWriter, r *http.Request, lifted <-chan struct{}) {
	select {
	case <-r.Context().Done():
	case <-lifted:
		reset(w)
	}
}

// intercept fails a new request, or returns false if the request is to go on.
func (i *injection) intercept(w http.ResponseWriter, r *http.Request) bool {
	query := r.URL.Query()
	switch i.fault {
	case Timeout:
		hang(w, r, i.lifted)
	case Reset:
		reset(w)
	case Gone:
		if !query.Has("watch") {
			return false
		}
		refuse(w, http.StatusGone)
	case SecondPage:
		if !query.Has("watch") && !query.Has("continue") {
			setLimit(r, 1)
			return false
		}
		refuse(w, http.StatusInternalServerError)
	default:
		refuse(w, int(i.fault))
	}
	return true
}

// interrupt ends a watch that was open already.
func (i *injection) interrupt(w http.ResponseWriter, r *http.Request) {
	switch i.fault {
	case Timeout:
		hang(w, r, i.lifted)
	case Reset, SecondPage:
		reset(w)
	case Gone:
		_ = json.NewEncoder(w).Encode(map[string]any{"type": "ERROR", "object": failure(http.StatusGone)})
	}
}
