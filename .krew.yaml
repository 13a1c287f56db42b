# A template for krew-release-bot.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: release
spec:
  version: {{ .TagName }}
  homepage: https://github.com/kubectlrelease/kubectl-release
  shortDescription: Plan, review and apply Helm releases
  description: |
    Plans a manifest of desired Helm releases against the cluster, shows the
    plan in a terminal UI, and applies or reverts what you approve.
  platforms:
  - selector:
      matchLabels: {os: linux, arch: amd64}
    {{ addURIAndSha "https://github.com/kubectlrelease/kubectl-release/releases/download/{{ .TagName }}/kubectl-release_linux_amd64.tar.gz" .TagName }}
    bin: bin/kubectl-release
  - selector:
      matchLabels: {os: linux, arch: arm64}
    {{ addURIAndSha "https://github.com/kubectlrelease/kubectl-release/releases/download/{{ .TagName }}/kubectl-release_linux_arm64.tar.gz" .TagName }}
    bin: bin/kubectl-release
  - selector:
      matchLabels: {os: darwin, arch: amd64}
    {{ addURIAndSha "https://github.com/kubectlrelease/kubectl-release/releases/download/{{ .TagName }}/kubectl-release_darwin_amd64.tar.gz" .TagName }}
    bin: bin/kubectl-release
  - selector:
      matchLabels: {os: darwin, arch: arm64}
    {{ addURIAndSha "https://github.com/kubectlrelease/kubectl-release/releases/download/{{ .TagName }}/kubectl-release_darwin_arm64.tar.gz" .TagName }}
    bin: bin/kubectl-release
  - selector:
      matchLabels: {os: windows, arch: amd64}
    {{ addURIAndSha "https://github.com/kubectlrelease/kubectl-release/releases/download/{{ .TagName }}/kubectl-release_windows_amd64.tar.gz" .TagName }}
    bin: bin/kubectl-release.exe
  - selector:
      matchLabels: {os: windows, arch: arm64}
    {{ addURIAndSha "https://github.com/kubectlrelease/kubectl-release/releases/download/{{ .TagName }}/kubectl-release_windows_arm64.tar.gz" .TagName }}
    bin: bin/kubectl-release.exe
