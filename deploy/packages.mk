# Included by the Makefile, which sets TOOLS. `make test` runs none of this.

GORELEASER_VERSION := v2.17.0
GORELEASER ?= $(TOOLS)/goreleaser-$(GORELEASER_VERSION)
REPOSITORY ?= file://$(CURDIR)
CHECKERS := $(TOOLS)/checkers
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

# A clean checkout of a tag has that version. Anything else sorts after it, by date.
LAST_TAG = $(shell git describe --tags --match 'v[0-9]*' --abbrev=0 2>/dev/null || echo v0.0.0)
ON_TAG = $(filter $(LAST_TAG),$(shell git describe --tags --match 'v[0-9]*' --dirty --always))
VERSION ?= $(LAST_TAG)$(if $(ON_TAG),,+dev.$(shell git log -1 --format=%ct))

# A check has its own network and processes, which end when it does.
ISOLATED := unshare --net --pid --fork --kill-child --mount-proc

.PHONY: packages check-deploy check-install

packages: $(GORELEASER) ## Build the archives and the .deb in dist/
	VERSION=$(VERSION:v%=%) $(GORELEASER) release --snapshot --clean --parallelism 1 --timeout 1h

check-deploy: build $(GORELEASER) $(CHECKERS)/done ## Validate the files in deploy/ (Linux)
	$(GORELEASER) check
	PATH="$(CURDIR)/bin:$$PATH:/usr/sbin:$(CHECKERS)/bin:$(CHECKERS)/node_modules/.bin" \
		$(ISOLATED) --map-root-user deploy/check/files.sh

check-install: packages ## Install from the .deb and from a clone, and get an approval (Debian)
	lintian --fail-on error,warning dist/*.deb
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
		cp dist/*_$$(dpkg --print-architecture).deb "$$scratch/nod.deb" && \
		git clone --quiet "$(REPOSITORY)" "$$scratch/clone" && \
		CGO_ENABLED=0 GOBIN="$$scratch" go -C "$$scratch/clone" install -trimpath ./cmd/nod && \
		rm -rf "$$scratch/clone" && \
		$(SUDO) $(ISOLATED) deploy/check/install.sh "$$scratch"

$(TOOLS)/goreleaser-$(GORELEASER_VERSION):
	GOBIN=$(TOOLS) go install github.com/goreleaser/goreleaser/v2@$(GORELEASER_VERSION)
	mv $(TOOLS)/goreleaser $@

$(CHECKERS)/done:
	micromamba create --quiet --yes --prefix $(CHECKERS) --channel conda-forge \
		kubernetes-server=1.34 kubernetes-client=1.34 etcd docker-compose shellcheck
	npm install --silent --prefix $(CHECKERS) dockerfile-utils@0.16.3
	touch $@
