version: "2"
linters:
  default: standard
  enable: [errorlint, lll, revive, unconvert, wastedassign]
  settings:
    errcheck:
      # Closing what was only read loses nothing.
      exclude-functions: [(io.ReadCloser).Close]
    lll:
      line-length: 120
      tab-width: 4
    staticcheck:
      # De Morgan's law does not hold for comparisons with NaN.
      checks: [all, -QF1001]
  exclusions:
    rules:
      - linters: [errcheck]
        source: defer file\.Close\(\)
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
