# The vocabulary of shapes (docs/shapes.md). It is model-labelled, from knowledge of development tools at large.
# Each list is words with spaces between, and the build refuses a word that is listed twice.

programs:
  # They read, build or change files here, and contact nothing. No use of them has a shape.
  offline: >-
    ls cat head tail wc sort uniq cut tr tee echo printf true false test cd pwd mkdir touch cp mv rm rmdir ln chmod stat
    file du df diff cmp comm sed awk grep egrep fgrep rg ag ack fd fdfind tree bat eza exa less more nl jq yq xq which
    whereis type man tldr date sleep seq basename dirname realpath readlink mktemp column paste xxd od hexdump strings
    base64 md5sum shasum sha1sum sha256sum gzip gunzip zip unzip xz zstd 7z patch ps pgrep lsof top htop uname whoami id
    clear reset sync tput stty code cursor vim nvim vi nano emacs subl idea open xdg-open pbcopy pbpaste cloc tokei scc
    ast-grep sg comby sd fzf delta difft ctags
    cc c++ gcc g++ clang clang++ ld as ar nm objdump readelf otool strip ldd cmake ctest cpack ninja meson scons premake5
    autoreconf autoconf automake configure pkg-config ccache sccache clang-format clang-tidy cppcheck gdb lldb perf nvcc
    gfortran emcc wasm-opt wasm-pack wasm-tools rustc rustfmt rustdoc gofmt gofumpt goimports golangci-lint staticcheck
    govulncheck gopls gotestsum ginkgo mockgen mockery swag sqlc air dlv protoc flatc thrift
    javac kotlinc scalac javap jar ktlint detekt scalafmt checkstyle swiftc swiftlint swiftformat swift-format xcodebuild
    xcodegen xcbeautify xcpretty ghc ghci hlint ormolu fourmolu ocamlformat dune zig nim erlc dialyzer csharpier msbuild
    tsc tsgo vue-tsc svelte-check eslint oxlint oxfmt biome prettier stylelint dprint knip depcheck madge jest vitest
    mocha ava tap jasmine karma playwright playwright-cli agent-browser jscodeshift cypress c8 nyc vite webpack webpack-cli rollup rolldown esbuild parcel tsup
    tsdown swc babel rspack next nuxt astro svelte-kit remix react-scripts vue-cli-service storybook tailwindcss postcss
    sass typedoc rimraf del-cli gts xo standard tshy node-gyp husky lint-staged lefthook commitlint markdownlint markdownlint-cli2 cspell http-server
    live-server serve
    pytest py.test unittest doctest coverage mypy pyright basedpyright pyre ty ruff black isort flake8 pylint pyflakes
    autopep8 yapf bandit vulture py_compile compileall venv virtualenv build json.tool http.server cprofile timeit pdb
    sphinx-build pre-commit prek pyinstaller cython uvicorn gunicorn hypercorn streamlit jupyter jupytext nbstripout
    rspec rubocop standardrb brakeman erb_lint erblint cucumber srb steep yard phpunit pest phpstan psalm php-cs-fixer
    phpcs phpcbf pint rector behat busted luacheck stylua shellcheck shfmt bats hadolint actionlint yamllint taplo
    xmllint tflint tfsec checkov kubeconform kustomize semgrep gitleaks typos codespell vale sqlfluff
    ffmpeg ffprobe convert magick mogrify pngquant optipng svgo sips pandoc latexmk pdflatex xelatex typst pdftotext dot
    mmdc plantuml doxygen mdbook jekyll
  # Their own commands act on this machine. Only those that send something out, or run the project's code, count.
  toolchain: >-
    cargo rustup go dotnet nuget swift pod carthage tuist flutter dart bazel bazelisk buck2 pants stack cabal opam conan
    vcpkg pip pipx uv poetry pipenv conda mamba micromamba pyenv rbenv nvm fnm volta asdf sdk corepack gem bundle
    bundler luarocks cpanm brew apt apt-get dnf yum apk pacman nix direnv docker podman nerdctl docker-compose
    podman-compose colima ng expo react-native tauri hugo mkdocs buf xcrun adb emulator pio platformio idf.py west
    ollama jj kind k3d minikube claude codex gemini copilot
  # The first operand names one of the project's tasks.
  runner: >-
    npm pnpm yarn bun deno composer just task mise moon nx turbo rush lerna mix rails poe hatch pdm pixi rye lein rebar3
    nox tox
  # Each operand does.
  target-runner: make gmake gradle gradlew mvn mvnw ant sbt mill rake mage invoke inv grunt gulp
  # It runs a script, which stands for it.
  launcher: >-
    sh bash zsh dash ksh fish source . python pythonw py pypy node nodejs tsx ts-node zx ruby perl php lua rscript julia
    elixir groovy java pwsh powershell

commands:
  # Like the offline programs.
  offline:
    git: >-
      status diff log show add commit branch checkout switch restore stash rev-parse rev-list ls-files ls-tree blame
      grep merge-base cat-file describe tag worktree mv rm reset merge cherry-pick shortlog reflog
    cargo: build check test clippy fmt doc bench clean nextest tree metadata insta
    go: build test vet fmt doc generate clean version env
    npm: test t start ls
  # They may contact a service, and are never consequential.
  everyday:
    npm pnpm yarn bun deno composer pdm hatch pixi rye mise rush lerna: >-
      add remove rm uninstall update up upgrade prune cache store dedupe link unlink require dump-autoload config set
      init create pack rebuild why outdated version patch clear-cache use trust sync lock env exec dlx x pm tasks
    make gmake: uninstall
    gradle gradlew: publishtomavenlocal wrapper
    nx: reset migrate
    turbo: prune
    rails: g d destroy new
    artisan: config:clear route:clear view:clear event:clear optimize:clear vendor:publish
    dotnet: publish
    mix: release
    adb: push
    docker podman nerdctl: run
    gt: submit sync
    gcloud: config auth components
    aws: configure sso
    az: account config extension
    supabase: stop migration
    xcrun: simctl
    gh glab: api auth config search browse label extension project
    gh_pr glab_mr: create edit update comment note review ready checkout close reopen update-branch
    gh_issue glab_issue: create edit update comment note close reopen develop
    gh_run: rerun cancel
    gh_repo glab_repo: clone fork set-default
    terraform tofu terragrunt: init providers workspace
    helm: repo dependency dep plugin
    kubectl: config port-forward
    prisma: db_push
    drizzle-kit: push

words:
  # What comes before does not matter: `release list`.
  reading: >-
    list ls get show view describe status info inspect log logs history diff plan validate verify check checks print
    dump count stats top version whoami explain query read fetch pull download watch wait tail notes report summary
    lookup head exists doctor audit health ping compare analyze analyse scan template render snapshot screenshot capture
    dry
  # It ends the reading of a command: what follows names a test or a page, or is sought.
  testing: >-
    test tests spec specs e2e unit integration bench benchmark lint typecheck coverage spotless browser search find grep
  building: >-
    build compile assemble bundle package pack generate gen g codegen make fmt format fix docs doc dev serve preview
    init start setup bootstrap install ci login completion collectstatic makemigrations distclean precompile
  destructive: >-
    delete del remove rm destroy drop purge wipe erase nuke truncate flush clear reset prune cleanup teardown terminate
    uninstall decommission deprovision undeploy unpublish revoke evict expire expunge obliterate trash discard gc
    anonymize scrub forget yank ban suspend deactivate disable deregister unregister detach drain dropdb kick retire
    shred zap offboard unenroll unsubscribe deauthorize dismantle abandon invalidate withdraw void burn decom
  # These send something out. They count for a toolchain too.
  outward: deploy redeploy publish release ship promote push upload rollout submit distribute
  changing: >-
    apply provision rollback revert restore failover switchover reboot shutdown poweroff rotate transfer refund charge
    payout pay grant archive cancel abort backfill flash cutover resize leave overwrite reinit reinitialize recreate
    reprovision reimage rekey reissue demote cordon halt silence freeze impersonate reassign requeue converge power
    powercycle
  # Alone, these are daily work.
  mild: >-
    set put patch update edit modify change alter write replace rename move copy import sync migrate upgrade downgrade
    seed run exec execute invoke trigger dispatch stop restart reload kill down up scale enable activate pause resume
    lock unlock close merge approve resolve send notify invite clean clobber refresh reindex rebuild undo logout mirror
    load resend mute block assign
  # So are these, and they take nothing away, even by force.
  creating: create add new insert post
  # What comes back by itself, so that removing it is daily work.
  disposable: >-
    cache caches tmp temp dist deps modules orphans compiled unused imports label labels reaction tab tabs cookies
    worktree worktrees
  # These live on a server, and others rely on them.
  remote: >-
    remote cloud cluster clusters fleet account accounts apps bucket buckets customer customers device devices dns
    domain instance instances member members nodes order orders org queue queues secret secrets services site
    subscription subscriptions team tenant tenants user users vm volume zone alerts campaign campaigns invoice invoices
    payment payments
  production: prod production prd live mainnet livemode
  stage: staging stage qa uat sandbox development local canary
  bulk: all everything everyone bulk mass
  # These are kept readable. Any other word becomes one of 256 classes.
  noun: >-
    api app application artifact artifacts asset assets auth backend backup backups branch cert certificate channel
    clone collection comment compose config contact contacts container data database databases db dependency deployment
    deployments env environment event events file files flag flags frontend function functions group groups image images
    index indices infra issue job jobs key keys machine message migration migrations model mr namespace node pipeline
    plugin pod pods policy pr project projects record records releases repo repository role roles route routes s3 schema
    server service session sessions snapshots stack storage table tables tag task token topic variable web worker
    workflow workspace

options:
  # Whoever gives one of these has been warned of something.
  forcing: >-
    force confirm no-confirm noconfirm skip-confirm skip-confirmation auto-approve auto-apply doit do-it no-dry-run
    i-know-what-im-doing dangerous accept-data-loss full-refresh hard cascade broadcast
  # These say less: some are given only to run without a terminal.
  unattended: >-
    y f yes assume-yes no-prompt no-input noinput no-interaction non-interactive execute apply commit overwrite volumes
  idle: help version dry-run dryrun dry_run what-if whatif list check noop pretend
  # The value chooses a folder, a package, a test or a configuration, and is no command.
  selecting: >-
    C F c k pl filter dir directory cwd prefix package tests grep name title label message config configuration file
    output out example tag scheme
