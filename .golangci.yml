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
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    lll:
      line-length: 120
    staticcheck:
      # QF1008 would turn event.ID.String() into event.String(), which misleads.
      checks: [all, -QF1008, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    depguard:
      rules:
        no-helm:
          files: ["**/internal/**", "**/cmd/**", "!**/internal/engine/helm/**", "!**/internal/engine/charts/**", "!**/internal/values/**", "!$test"]
          deny:
            - {pkg: helm.sh/helm, desc: "only helm, charts and values know Helm"}
        shared-words-are-a-leaf:
          files: ["**/internal/release/**"]
          list-mode: lax
          allow: [github.com/kubectlrelease/kubectl-release/internal/plan/diff]
          deny:
            - {pkg: github.com/kubectlrelease/kubectl-release/internal, desc: every package may import this one}
        engine-knows-no-source:
          files: ["**/internal/engine/**", "**/internal/plan/**", "!$test"]
          deny:
            - {pkg: github.com/kubectlrelease/kubectl-release/internal/manifest, desc: take a release.Spec}
            - {pkg: github.com/kubectlrelease/kubectl-release/internal/helmfile, desc: take a release.Spec}
            - {pkg: github.com/kubectlrelease/kubectl-release/internal/source, desc: take a release.Spec}
            - {pkg: github.com/kubectlrelease/kubectl-release/internal/compare, desc: it calls the engine}
        decisions-need-no-engine:
          files: ["**/internal/plan/**", "**/internal/manifest/**", "**/internal/values/**", "**/internal/versions/**"]
          deny:
            - {pkg: github.com/kubectlrelease/kubectl-release/internal/engine, desc: this package is pure}
        cluster-knows-no-plan:
          files: ["**/internal/engine/cluster/**"]
          deny:
            - {pkg: github.com/kubectlrelease/kubectl-release/internal/plan$, desc: it speaks only of objects}
        no-client:
          files: ["**/internal/release/**", "**/internal/manifest/**", "**/internal/values/**", "**/internal/plan/**"]
          deny:
            - {pkg: k8s.io/client-go, desc: this package does not talk to a cluster}
        no-charm:
          files: ["**/internal/manifest/**", "**/internal/values/**", "**/internal/plan/**", "**/internal/engine/**", "**/internal/source/**", "**/internal/compare/**", "**/internal/edits/**", "**/internal/bump/**", "**/internal/pins/**", "**/cmd/**"]
          deny:
            - {pkg: github.com/charmbracelet, desc: Charm's types stay inside tui and report}
        engine-never-prints:
          files: ["**/internal/engine/**", "**/internal/source/**", "**/internal/compare/**", "**/internal/edits/**", "**/internal/bump/**", "**/internal/pins/**"]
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
          files: ["$all", "!$test", "!**/test/demo/**", "!**/test/bench/**", "!**/test/sweep/**"]
          deny:
            - {pkg: github.com/kubectlrelease/kubectl-release/test/testcluster, desc: it is not linked into the plugin}
  exclusions:
    presets: [std-error-handling]
    rules:
      # A struct tag cannot be wrapped.
      - {linters: [lll], source: ' doc:"'}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [goimports]
  settings:
    goimports:
      local-prefixes: [github.com/kubectlrelease]
