package lab

import (
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

func gatewayKind(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: gatewayv1.GroupVersion.String(), Kind: kind}
}

// GatewayClass is a class with no parameters.
func GatewayClass(name, controller string) *gatewayv1.GatewayClass {
	return &gatewayv1.GatewayClass{
		TypeMeta:   gatewayKind("GatewayClass"),
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       gatewayv1.GatewayClassSpec{ControllerName: gatewayv1.GatewayController(controller)},
	}
}

// Gateway has one HTTP listener, on port 80.
func Gateway(name, class string) *gatewayv1.Gateway {
	return &gatewayv1.Gateway{
		TypeMeta:   gatewayKind("Gateway"),
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: gatewayv1.GatewaySpec{
			GatewayClassName: gatewayv1.ObjectName(class),
			Listeners:        []gatewayv1.Listener{{Name: "http", Protocol: gatewayv1.HTTPProtocolType, Port: 80}},
		},
	}
}

// Route sends a hostname and a path prefix to a Service.
type Route struct{ Name, Gateway, Host, Path, Service string }

// Object is the HTTPRoute.
func (r Route) Object() *gatewayv1.HTTPRoute {
	backend := gatewayv1.BackendObjectReference{Name: gatewayv1.ObjectName(r.Service), Port: new(gatewayv1.PortNumber(80))}
	route := &gatewayv1.HTTPRoute{TypeMeta: gatewayKind("HTTPRoute"), ObjectMeta: metav1.ObjectMeta{Name: r.Name}}
	route.Spec.ParentRefs = []gatewayv1.ParentReference{{Name: gatewayv1.ObjectName(r.Gateway)}}
	route.Spec.Hostnames = []gatewayv1.Hostname{gatewayv1.Hostname(r.Host)}
	route.Spec.Rules = []gatewayv1.HTTPRouteRule{{
		Matches:     []gatewayv1.HTTPRouteMatch{{Path: &gatewayv1.HTTPPathMatch{Value: &r.Path}}},
		BackendRefs: []gatewayv1.HTTPBackendRef{{BackendRef: gatewayv1.BackendRef{BackendObjectReference: backend}}},
	}}
	return route
}

// Ingress says the same as Object, to the class of the Gateway's name.
func (r Route) Ingress() *networkingv1.Ingress {
	service := &networkingv1.IngressServiceBackend{Name: r.Service, Port: networkingv1.ServiceBackendPort{Number: 80}}
	path := networkingv1.HTTPIngressPath{
		Path: r.Path, PathType: new(networkingv1.PathTypePrefix), Backend: networkingv1.IngressBackend{Service: service},
	}
	rule := networkingv1.IngressRule{Host: r.Host}
	rule.HTTP = &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{path}}
	return &networkingv1.Ingress{
		ObjectMeta: metav1.ObjectMeta{Name: r.Name},
		Spec:       networkingv1.IngressSpec{IngressClassName: &r.Gateway, Rules: []networkingv1.IngressRule{rule}},
	}
}

// Backend is a Service and its one EndpointSlice. Being headless and without a selector, they
// give no work to kube-proxy or the controller manager.
func Backend(name, address string) []client.Object {
	service := &corev1.Service{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.ServiceSpec{
			ClusterIP:  corev1.ClusterIPNone,
			IPFamilies: []corev1.IPFamily{corev1.IPv4Protocol},
			Ports:      []corev1.ServicePort{{Name: "http", Port: 80}},
		},
	}
	return []client.Object{service, Slice(name, address)}
}

// Slice is a Backend's EndpointSlice.
func Slice(name, address string) *discoveryv1.EndpointSlice {
	labels := map[string]string{discoveryv1.LabelServiceName: name, corev1.IsHeadlessService: ""}
	return &discoveryv1.EndpointSlice{
		TypeMeta:    metav1.TypeMeta{APIVersion: "discovery.k8s.io/v1", Kind: "EndpointSlice"},
		ObjectMeta:  metav1.ObjectMeta{Name: name, Labels: labels},
		AddressType: discoveryv1.AddressTypeIPv4,
		Ports:       []discoveryv1.EndpointPort{{Name: new("http"), Port: new(int32(BackendPort))}},
		Endpoints: []discoveryv1.Endpoint{
			{Addresses: []string{address}, Conditions: discoveryv1.EndpointConditions{Ready: new(true)}},
		},
	}
}
