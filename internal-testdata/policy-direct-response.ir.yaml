default/edge:
  listeners:
    tcp-8080:
      http: {}
  hosts:
    '*:8080':
      rules:
      - origin:
          route: HTTPRoute default/robots
          rule: 0
        matcher:
          path:
            exact: /robots.txt
        filters:
          responseHeaders:
            set:
            - - cache-control
              - max-age=3600
        action:
          respondWith:
            status: 200
            body: |
              User-agent: *
              Disallow: /
