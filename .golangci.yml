version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, durationcheck, errorlint, misspell, nolintlint, revive, rowserrcheck, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    misspell:
      ignore-rules: [mosquitto]
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: indent-error-flow
        - name: var-naming
        - name: unreachable-code
    depguard:
      # Imports point one way: api → middleware, job → service → cache → model.
      rules:
        model:
          files: ["**/model/*.go", "!$test"]
          deny: [{pkg: odograph/, desc: model imports nothing of the product}]
        cache:
          files: ["**/cache/*.go", "!$test"]
          deny:
            - {pkg: odograph/service, desc: cache stands below the services}
            - {pkg: odograph/job, desc: cache stands below the jobs}
            - {pkg: odograph/middleware, desc: cache stands below the middleware}
            - {pkg: odograph/api, desc: cache stands below the API}
        services:
          files: ["**/service/**/*.go", "!$test"]
          deny:
            - {pkg: odograph/job, desc: services stand below the jobs}
            - {pkg: odograph/middleware, desc: services stand below the middleware}
            - {pkg: odograph/api, desc: services stand below the API}
            - {pkg: github.com/gin-gonic/gin, desc: services know nothing of HTTP routing}
            - {pkg: github.com/danielgtaylor/huma, desc: services know nothing of HTTP routing}
        admin:
          files: ["**/service/admin/**/*.go", "!$test"]
          deny: [{pkg: odograph/service/fleet, desc: the two sides never import each other}]
        fleet:
          files: ["**/service/fleet/**/*.go", "!$test"]
          deny: [{pkg: odograph/service/admin, desc: the two sides never import each other}]
        middle:
          files: ["**/middleware/*.go", "**/job/*.go", "!$test"]
          deny: [{pkg: odograph/api, desc: middleware and jobs stand below the API}]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
