version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    staticcheck:
      # QF1008 would turn event.ID.String() into event.String(), which misleads.
      checks: [all, -QF1008, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    depguard:
      rules:
        no-helm:
          files: ["**/internal/manifest/**", "**/internal/plan/**", "**/internal/report/**", "**/internal/tui/**", "**/cmd/**"]
          deny:
            - {pkg: helm.sh/helm, desc: Helm's types stay inside the engine}
        no-client:
          files: ["**/internal/manifest/**", "**/internal/values/**", "**/internal/plan/**"]
          deny:
            - {pkg: k8s.io/client-go, desc: this package does not talk to a cluster}
        no-charm:
          files: ["**/internal/manifest/**", "**/internal/values/**", "**/internal/plan/**", "**/internal/engine/**", "**/cmd/**"]
          deny:
            - {pkg: github.com/charmbracelet, desc: Charm's types stay inside tui and report}
        engine-never-prints:
          files: ["**/internal/engine/**"]
          deny:
            - {pkg: github.com/kubectlrelease/kubectl-release/internal/report, desc: the engine never prints}
            - {pkg: github.com/kubectlrelease/kubectl-release/internal/tui, desc: the engine never prompts}
        views-see-only-the-plan:
          files: ["**/internal/report/**", "**/internal/tui/**"]
          deny:
            - {pkg: github.com/kubectlrelease/kubectl-release/internal/engine, desc: views see only the masked plan}
        one-differ:
          files: ["$all", "!**/internal/plan/diff/**"]
          deny:
            - {pkg: github.com/sergi/go-diff, desc: use internal/plan/diff}
        no-test-cluster-in-the-plugin:
          files: ["$all", "!$test", "!**/test/demo/**", "!**/test/bench/**"]
          deny:
            - {pkg: github.com/kubectlrelease/kubectl-release/test/testcluster, desc: it is not linked into the plugin}
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [goimports]
  settings:
    goimports:
      local-prefixes: [github.com/kubectlrelease]
