package e2e

import (
	"net/http"
	"strings"
	"testing"

	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"gatewright.dev/test/internal/harness"
)

func TestAGatewayAndARouteServeAndSaySo(t *testing.T) {
	ns := harness.Parallel(t)
	ns.ApplyGateway("edge")
	ns.ApplyRoute("web", "edge", "/shop", "web")
	ns.Backend("web")
	url := "http://" + ns.Address("edge")

	harness.Request{URL: url + "/shop/cart"}.AwaitBackend(t, "web")
	harness.Must(t, harness.Request{URL: url + "/shopping"}.Answers(http.StatusNotFound))

	ns.Await("GatewayClass", "gatewright", harness.Want{Type: "Accepted", Status: "True"})
	ns.Await("Gateway", "edge", harness.Want{Type: "Accepted", Status: "True"})
	for _, condition := range []string{"Accepted", "ResolvedRefs", "Programmed"} {
		ns.Await("Gateway", "edge", harness.Want{Type: condition, Status: "True", Listener: "http"})
		ns.Await("HTTPRoute", "web", harness.Want{Type: condition, Status: "True"})
	}
	var gateway gatewayv1.Gateway
	ns.Get("edge", &gateway)
	if attached := gateway.Status.Listeners[0].AttachedRoutes; attached != 1 {
		t.Errorf("attachedRoutes is %d, not 1", attached)
	}
}

func TestARouteToAMissingServiceFailsAloneUntilItAppears(t *testing.T) {
	ns := harness.Parallel(t)
	url := "http://" + ns.Serving()
	load := harness.StartLoad(t, harness.Request{URL: url})
	orphan := harness.Request{URL: url + "/orphan"}

	ns.ApplyRoute("orphan", "edge", "/orphan", "late")
	missing := harness.Want{Type: "ResolvedRefs", Status: "False", Reason: "BackendNotFound"}
	if message := ns.Await("HTTPRoute", "orphan", missing).Message; !strings.Contains(message, "late") {
		t.Errorf("the message does not name the Service: %s", message)
	}
	orphan.AwaitStatus(t, http.StatusInternalServerError)
	resolved := harness.Want{Type: "ResolvedRefs", Status: "True"}
	ns.Await("HTTPRoute", "web", resolved)

	ns.Backend("late")
	ns.Await("HTTPRoute", "orphan", resolved)
	orphan.AwaitBackend(t, "late")
	load.Finish()
}
