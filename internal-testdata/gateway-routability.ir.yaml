default/edge:
  listeners:
    tcp-80:
      http: {}
  hosts:
    '*:80':
      rules: []
