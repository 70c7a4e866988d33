GO := go
GOFLAGS += -trimpath
export GOFLAGS

ENGINE_VERSION := 26.7.3-stable.1
ENGINE_PLATFORM := $(shell uname -sm | sed 's/Linux x86_64/linux-x64-gnu/; s/Linux aarch64/linux-arm64-gnu/; s/Darwin arm64/darwin-arm64/; s/Darwin x86_64/darwin-x64/')
ENGINE_SHA256_linux-x64-gnu := c0d32b129e988f2b9a9a31c9141aecf5e1e2453f9a079efc4d36ab8e3f92b2ad
GOLANGCI_LINT_VERSION := v2.15.0

NODE_MODULES := node_modules/.package-lock.json
VENDORED := web/static/vendor/echarts.min.js

.PHONY: build setup demo test test-browser test-mysql lint bench clean

build: setup
	$(GO) build -o bin/footfall ./cmd/footfall

setup: bin/libchdb.so $(VENDORED)

demo: build
	bin/footfall demo

test: setup
	$(GO) test ./...

test-browser: setup
	$(GO) test -tags browser -p 1 -run Browser ./...

test-mysql: setup
	$(GO) test -tags mysql -p 1 -run MySQL ./...

lint: setup bin/golangci-lint
	$(GO) vet -tags browser,mysql ./...
	bin/golangci-lint run
	npx biome lint --error-on-warnings
	npx tsc --checkJs

bench: build
	$(GO) run ./bench $(BENCH)

clean:
	rm -rf bin node_modules web/static/vendor/*.js

$(NODE_MODULES): package-lock.json
	npm ci --no-audit --no-fund

$(VENDORED): $(NODE_MODULES)
	cp node_modules/echarts/dist/echarts.min.js $@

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
