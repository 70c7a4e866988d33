GO := go
GOFLAGS += -trimpath
export GOFLAGS

ENGINE_VERSION := 26.7.3-stable.1
ENGINE_PLATFORM := $(shell uname -sm | sed 's/Linux x86_64/linux-x64-gnu/; s/Linux aarch64/linux-arm64-gnu/; s/Darwin arm64/darwin-arm64/; s/Darwin x86_64/darwin-x64/')
ENGINE_SHA256_linux-x64-gnu := c0d32b129e988f2b9a9a31c9141aecf5e1e2453f9a079efc4d36ab8e3f92b2ad
GOLANGCI_LINT_VERSION := v2.15.0

# Tests on public sample files run where FOOTFALL_SAMPLES names their folder.
ifdef FOOTFALL_SAMPLES
SAMPLES_TAG := ,shared
endif

NODE_MODULES := node_modules/.package-lock.json
VENDORED := web/static/vendor/echarts.min.js web/static/vendor/world.json

VERSION := $(or $(VERSION),$(shell git describe --tags --match 'v*' --dirty 2>/dev/null | sed 's/^v//'),0.1.0-dev)
PACKAGE := footfall-$(VERSION)-$(shell $(GO) env GOOS)-$(shell $(GO) env GOARCH)
COMPRESS ?= gzip
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
INSTALLED := $(DESTDIR)$(PREFIX)
COMPLETIONS := bash:bash-completion/completions/footfall zsh:zsh/site-functions/_footfall fish:fish/vendor_completions.d/footfall.fish

.PHONY: dist install uninstall build setup demo test test-browser test-mysql test-postgres test-shards lint bench soak clean

build: setup
	$(GO) build -ldflags "-X main.buildVersion=$(VERSION)" -o bin/footfall ./cmd/footfall

setup: bin/libchdb.so $(VENDORED)

dist: bin/THIRD-PARTY-LICENSES.txt
	rm -rf dist/$(PACKAGE) && mkdir -p dist/$(PACKAGE)/configs
	ln -s $(abspath bin/footfall bin/libchdb.so $< docs $(wildcard README.md LICENSE)) dist/$(PACKAGE)
	cp configs/footfall.* dist/$(PACKAGE)/configs
	tar --create --dereference --owner=0 --group=0 --use-compress-program='$(COMPRESS)' --file dist/$(PACKAGE).tar.gz -C dist $(PACKAGE)
	rm -rf dist/$(PACKAGE)

# The program looks for the engine beside itself, so both lie in lib and bin gets a link.
install: bin/THIRD-PARTY-LICENSES.txt
	install -d "$(INSTALLED)/bin" "$(INSTALLED)/lib/footfall"
	install -m 755 bin/footfall "$(INSTALLED)/lib/footfall"
	install -m 644 bin/libchdb.so $< "$(INSTALLED)/lib/footfall"
	ln -sf ../lib/footfall/footfall "$(INSTALLED)/bin/footfall"
	for completion in $(COMPLETIONS); do \
		file="$(INSTALLED)/share/$${completion#*:}"; \
		mkdir -p "$${file%/*}" && bin/footfall completion $${completion%:*} >"$$file" || exit; \
	done

uninstall:
	rm -rf "$(INSTALLED)/bin/footfall" "$(INSTALLED)/lib/footfall"
	for completion in $(COMPLETIONS); do rm -f "$(INSTALLED)/share/$${completion#*:}"; done

bin/THIRD-PARTY-LICENSES.txt: build
	scripts/licenses.sh >$@

demo: build
	bin/footfall demo

# On two slow cores, a package's tests can outlast Go's ten minutes.
TIMEOUT := -timeout 40m

# Engines sync thousands of small files, so tests keep theirs in memory where 4 GB are free. Vetting is lint's job.
TEST_TMPDIR ?= $(shell df -Pk /dev/shm 2>/dev/null | awk 'NR == 2 && $$4 > 4194304 { print "/dev/shm" }')
TEST := GOGC=400 $(GO) test -vet=off $(TIMEOUT) $(if $(TEST_TMPDIR),-exec 'env TMPDIR=$(TEST_TMPDIR)')

# The longest packages start first, and one more than there are processors runs while another waits.
test: setup
	$(TEST) -p $$(($$(getconf _NPROCESSORS_ONLN) + 1)) ./report ./store ./server ./etl ./report/commerce ./backup ./...

# The packages that have tests with a build tag. Linking the others would take minutes.
tagged = $(sort $(dir $(shell grep -rl --include='*_test.go' --exclude-dir=node_modules '^//go:build.*$(1)' .)))

test-browser: setup
	$(GO) test -vet=off $(TIMEOUT) -tags browser$(SAMPLES_TAG) -p 1 -run Browser $(call tagged,browser)

test-mysql: setup
	$(GO) test -vet=off $(TIMEOUT) -tags mysql$(SAMPLES_TAG) -p 1 -run MySQL $(call tagged,mysql)

test-postgres: setup
	$(GO) test -vet=off -tags postgres -run Postgres ./etl/shop

test-shards: setup
	FOOTFALL_TEST_SHARDS=1 $(TEST) -p 1 ./store/... ./backup ./query/... ./report/...

lint: setup bin/golangci-lint
	$(GO) vet -tags browser,mysql,postgres,shared ./...
	bin/golangci-lint run
	npx biome lint --error-on-warnings
	npx tsc --checkJs

bench: build
	npm ci --no-audit --no-fund --prefix bench/duckdb
	$(GO) run ./bench $(BENCH)

soak: build
	$(GO) run ./bench/soak $(SOAK)

clean:
	rm -rf bin dist node_modules $(VENDORED)

$(NODE_MODULES): package-lock.json
	npm ci --no-audit --no-fund

web/static/vendor/echarts.min.js: $(NODE_MODULES)
	cp node_modules/echarts/dist/echarts.min.js $@

web/static/vendor/world.json: scripts/world-map.js $(NODE_MODULES)
	node $< >$@.part && mv $@.part $@

# The engine stays out of package.json, where each platform's 180 MB would be pinned for all.
bin/libchdb.so:
	rm -rf bin/engine && mkdir -p bin/engine
	cd bin/engine && npm pack --silent @chdb/lib-$(ENGINE_PLATFORM)@$(ENGINE_VERSION)
ifdef ENGINE_SHA256_$(ENGINE_PLATFORM)
	echo "$(ENGINE_SHA256_$(ENGINE_PLATFORM))  $$(ls bin/engine/*.tgz)" | sha256sum --check --quiet
endif
	tar -xzf bin/engine/*.tgz -C bin/engine package/libchdb.so
	mv bin/engine/package/libchdb.so $@ && rm -rf bin/engine

bin/golangci-lint:
	GOBIN=$(CURDIR)/bin $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
