# Generated from gitops/source by `make gitops UPDATE_GOLDEN=1`. Do not edit.
tests:
- healthStatus:
    message: Its route is to come
    status: Healthy
  inputPath: testdata/awaiting_an_optional_target.yaml
- healthStatus:
    message: Waiting for a controller to report its ancestors
    status: Progressing
  inputPath: testdata/empty_ancestors.yaml
- healthStatus:
    message: In effect
    status: Healthy
  inputPath: testdata/healthy_though_overridden.yaml
- healthStatus:
    message: Waiting for the controller to read this generation
    status: Progressing
  inputPath: testdata/no_status.yaml
- healthStatus:
    message: 'Gateway inner: It is invalid'
    status: Degraded
  inputPath: testdata/one_ancestor_rejects.yaml
- healthStatus:
    message: No such route
    status: Progressing
  inputPath: testdata/one_target_is_missing.yaml
- healthStatus:
    message: 'Gateway edge: Waiting for 1 of 2 proxies'
    status: Progressing
  inputPath: testdata/pending.yaml
- healthStatus:
    message: No proxy answers
    status: Degraded
  inputPath: testdata/pending_too_long.yaml
- healthStatus:
    message: Waiting for the controller to read this generation
    status: Progressing
  inputPath: testdata/stale.yaml
- healthStatus:
    message: No Gateway uses it
    status: Suspended
  inputPath: testdata/unused.yaml
