# `make dist ARCHES=amd64 VERSION=1.2.0` narrows or names a build.
ARCHES ?= amd64 arm64

.PHONY: dist test-dist

dist:
	packaging/build $(ARCHES)

test-dist:
	packaging/build $$(go env GOARCH)
	packaging/test
