# `make packages` runs this. It writes to dist/, and publishes nothing.
version: 2
project_name: nod

before:
  hooks:
    - mkdir -p bin/completions
    - go build -trimpath -o bin/completions/nod ./cmd/nod
    - sh -ec 'cd bin/completions; ./nod completion bash > nod.bash; ./nod completion zsh > _nod'
    - sh -ec 'cd bin/completions; ./nod completion fish > nod.fish; ./nod completion powershell > nod.ps1'
    - rm bin/completions/nod

env:
  - CGO_ENABLED=0

builds:
  - main: ./cmd/nod
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]

# From make, because goreleaser sees no tag or commit in a repository without a remote.
snapshot:
  version_template: "{{ .Env.VERSION }}"

archives:
  - wrap_in_directory: true
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - README*
      - docs
      - deploy/nod.service
      - deploy/alerts.yml
      - {src: bin/completions/*, dst: completions}

nfpms:
  - formats: [deb]
    maintainer: nod <nod@example.invalid> # the format demands an address
    section: admin
    priority: optional
    description: |-
      approve AI agents' actions from Slack, Discord or a browser
      An agent posts the action that it wants to take, and waits. nod lets harmless
      actions through, and shows the rest to people as a card to approve or cancel.
      This package has the server, its systemd unit and the command line.
    dependencies: [adduser, ca-certificates]
    suggests: [redis-server]
    contents:
      - {src: deploy/nod.service, dst: /usr/lib/systemd/system/nod.service}
      - {src: bin/completions/nod.bash, dst: /usr/share/bash-completion/completions/nod}
      - {src: bin/completions/_nod, dst: /usr/share/zsh/vendor-completions/_nod}
      - {src: bin/completions/nod.fish, dst: /usr/share/fish/vendor_completions.d/nod.fish}
      - {src: docs/*, dst: /usr/share/doc/nod/}
      - {src: deploy/debian/lintian-overrides, dst: /usr/share/lintian/overrides/nod}
    scripts:
      postinstall: deploy/debian/postinst
      preremove: deploy/debian/prerm
      postremove: deploy/debian/postrm

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
