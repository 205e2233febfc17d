# What the pages expect their reader to have, or to make with a command. The first route and the
# Secret shop-tls are given too.
apiVersion: v1
kind: Service
metadata: {name: shop}
spec: {ports: [{name: http, port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: shop-next}
spec: {ports: [{name: http, port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: limiter}
spec: {ports: [{name: grpc, port: 8081}]}
---
apiVersion: v1
kind: Secret
metadata: {name: sso-client}
stringData: {client-secret: secret}
---
apiVersion: v1
kind: Secret
metadata: {name: users}
stringData:
  users: "ann:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g=" # The password is "password".
---
apiVersion: v1
kind: Service
metadata: {name: oauth2-proxy}
spec: {ports: [{name: http, port: 4180}]}
