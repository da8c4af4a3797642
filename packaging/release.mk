# `make dist` packs the last commit, and `make deb` builds the Debian packages from that tarball.
RELEASE := halfpix-$(VERSION)

.PHONY: dist deb

# git takes every date and mode from the commit and gzip -n adds none, so a commit has one tarball.
dist:
	$(if $(wildcard .git),,$(error make dist needs a git checkout, and so does make deb))
	@git diff --quiet HEAD || echo 'warning: changes that are not committed are left out' >&2
	@mkdir -p $(BUILD)
	git -c tar.umask=022 archive --prefix=$(RELEASE)/ -o $(BUILD)/$(RELEASE).tar HEAD
	gzip -9nf $(BUILD)/$(RELEASE).tar

deb: dist
	rm -rf $(BUILD)/deb
	mkdir $(BUILD)/deb
	tar -xzf $(BUILD)/$(RELEASE).tar.gz -C $(BUILD)/deb
	cd $(BUILD)/deb/$(RELEASE) && MAKEFLAGS= dpkg-buildpackage --no-sign --post-clean
