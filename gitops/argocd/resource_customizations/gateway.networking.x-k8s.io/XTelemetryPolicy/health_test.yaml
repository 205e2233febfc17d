# Generated from gitops/source by `make gitops UPDATE_GOLDEN=1`. Do not edit.
tests:
- healthStatus:
    message: Waiting for a controller to report its ancestors
    status: Progressing
  inputPath: testdata/empty_ancestors.yaml
- healthStatus:
    message: In effect
    status: Healthy
  inputPath: testdata/healthy.yaml
- healthStatus:
    message: Waiting for a controller to report its ancestors
    status: Progressing
  inputPath: testdata/no_status.yaml
- healthStatus:
    message: 'Gateway inner: It is invalid'
    status: Degraded
  inputPath: testdata/one_ancestor_rejects.yaml
- healthStatus:
    message: 'Gateway edge: Waiting for the controller to read this generation'
    status: Progressing
  inputPath: testdata/stale.yaml
