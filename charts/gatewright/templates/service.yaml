apiVersion: v1
kind: Service
metadata:
  {{- include "gatewright.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "gatewright.selector" . | nindent 4 }}
  ports:
    - {name: xds, port: 18000, targetPort: xds}
    - {name: metrics, port: 8081, targetPort: metrics}
