apiVersion: v2
name: gatewright
description: A Kubernetes Gateway API control plane for Envoy
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.31.0-0"
keywords: [gateway-api, envoy, ingress]
