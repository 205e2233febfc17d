# Generated from gitops/source by `make gitops UPDATE_GOLDEN=1`. Do not edit.
tests:
- healthStatus:
    message: In effect
    status: Healthy
  inputPath: testdata/healthy.yaml
- healthStatus:
    message: Waiting for the condition Accepted
    status: Progressing
  inputPath: testdata/no_status.yaml
- healthStatus:
    message: It is invalid
    status: Degraded
  inputPath: testdata/rejected.yaml
- healthStatus:
    message: Waiting for the controller to read this generation
    status: Progressing
  inputPath: testdata/stale.yaml
