# Generated from gitops/source by `make gitops UPDATE_GOLDEN=1`. Do not edit.
tests:
- healthStatus:
    message: 'Listener https: No such Secret'
    status: Progressing
  inputPath: testdata/awaiting_a_certificate.yaml
- healthStatus:
    message: In effect
    status: Healthy
  inputPath: testdata/healthy.yaml
- healthStatus:
    message: One is to come
    status: Progressing
  inputPath: testdata/lacking_an_address.yaml
- healthStatus:
    message: 'Listener http: The port is taken'
    status: Degraded
  inputPath: testdata/listener_conflicted.yaml
- healthStatus:
    message: It is invalid
    status: Degraded
  inputPath: testdata/no_listeners.yaml
- healthStatus:
    message: Waiting for the condition Accepted
    status: Progressing
  inputPath: testdata/no_status.yaml
- healthStatus:
    message: Envoy refused
    status: Degraded
  inputPath: testdata/refused.yaml
- healthStatus:
    message: Waiting for the controller to read this generation
    status: Progressing
  inputPath: testdata/stale.yaml
- healthStatus:
    message: No pod is ready
    status: Progressing
  inputPath: testdata/starting.yaml
- healthStatus:
    message: 'Listener https: No key'
    status: Degraded
  inputPath: testdata/unusable_certificate.yaml
