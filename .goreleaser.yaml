version: 2
project_name: vulngraph
# `data build --out dist` is the manual's example, and GoReleaser empties its folder.
dist: build/release

before:
  hooks:
    - go run ./cmd/manpages build

builds:
  - main: ./cmd/vulngraph
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X github.com/vulngraph/vulngraph/internal/cli.releaseVersion={{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - docs/*
      - src: build/man/*
        dst: man
      - src: build/completions/*
        dst: completions

checksum:
  name_template: checksums.txt

changelog:
  disable: true
