# A template for krew-release-bot.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: release
spec:
  version: {{ .TagName }}
  homepage: https://github.com/kubectlrelease/kubectl-release
  shortDescription: Browse, review and apply Helm releases
  description: |
    Shows the Helm releases of a cluster with their health and drift. Plans an
    upgrade, or a manifest of releases, and applies or reverts what you approve.
  caveats: |
    To have kubectl complete its arguments, see: kubectl release completion --help
  platforms:
  - selector:
      matchLabels: {os: linux, arch: amd64}
    {{ addURIAndSha "https://github.com/kubectlrelease/kubectl-release/releases/download/{{ .TagName }}/kubectl-release-{{ slice .TagName 1 }}-linux-amd64.tar.gz" .TagName }}
    bin: kubectl-release
  - selector:
      matchLabels: {os: linux, arch: arm64}
    {{ addURIAndSha "https://github.com/kubectlrelease/kubectl-release/releases/download/{{ .TagName }}/kubectl-release-{{ slice .TagName 1 }}-linux-arm64.tar.gz" .TagName }}
    bin: kubectl-release
  - selector:
      matchLabels: {os: darwin, arch: amd64}
    {{ addURIAndSha "https://github.com/kubectlrelease/kubectl-release/releases/download/{{ .TagName }}/kubectl-release-{{ slice .TagName 1 }}-darwin-amd64.tar.gz" .TagName }}
    bin: kubectl-release
  - selector:
      matchLabels: {os: darwin, arch: arm64}
    {{ addURIAndSha "https://github.com/kubectlrelease/kubectl-release/releases/download/{{ .TagName }}/kubectl-release-{{ slice .TagName 1 }}-darwin-arm64.tar.gz" .TagName }}
    bin: kubectl-release
  - selector:
      matchLabels: {os: windows, arch: amd64}
    {{ addURIAndSha "https://github.com/kubectlrelease/kubectl-release/releases/download/{{ .TagName }}/kubectl-release-{{ slice .TagName 1 }}-windows-amd64.tar.gz" .TagName }}
    bin: kubectl-release.exe
  - selector:
      matchLabels: {os: windows, arch: arm64}
    {{ addURIAndSha "https://github.com/kubectlrelease/kubectl-release/releases/download/{{ .TagName }}/kubectl-release-{{ slice .TagName 1 }}-windows-arm64.tar.gz" .TagName }}
    bin: kubectl-release.exe
