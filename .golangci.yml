version: "2"
run:
  build-tags: [browser, mysql, postgres, shared]
  allow-serial-runners: true
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, revive, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      locale: ""
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [footfall]
