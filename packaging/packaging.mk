# `make install`, `make uninstall`, `make dist` and `make deb`.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
PKGCONFIGDIR ?= $(LIBDIR)/pkgconfig
MANDIR ?= $(PREFIX)/share/man
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions

# A path as one word for the shell. A leading ~/ stays outside the quotes, since not every shell
# expands it in make's arguments.
quoted = $(subst '~/,~/','$(subst ','\'',$(1))')
destination = $(call quoted,$(DESTDIR)$(1))

# Each function's name is a link to halfpix(3).
FUNCTION_PAGES = $(shell sed -n 's/^ *\(halfpix_.*\);/\1.3/p' lib/api/halfpix.map)

.PHONY: install uninstall dist deb
install: all
	install -D -m 755 -t $(call destination,$(BINDIR)) $(BUILD)/halfpix
	install -m 755 slurm/halfpix-slurm-array $(call destination,$(BINDIR)/halfpix-slurm-array)
	install -D -m 644 -t $(call destination,$(BASHDIR)) $(BUILD)/completions/halfpix
	install -D -m 644 -t $(call destination,$(ZSHDIR)) $(BUILD)/completions/_halfpix
	install -D -m 644 -t $(call destination,$(INCLUDEDIR)) lib/api/halfpix.h
	install -D -m 755 -t $(call destination,$(LIBDIR)) $(BUILD)/$(SONAME)
	install -m 644 -t $(call destination,$(LIBDIR)) $(BUILD)/libhalfpix.a
	ln -sf $(SONAME) $(call destination,$(LIBDIR)/libhalfpix.so)
	install -D -m 755 -t $(call destination,$(LIBDIR)/$(MODULE_FOLDER)) $(BUILD)/$(MODULE_FOLDER)/*.so
	text=$$(packaging/print-pc $(call quoted,$(PREFIX)) $(call quoted,$(LIBDIR)) \
		$(call quoted,$(INCLUDEDIR)) $(VERSION) '$(PACKAGES)') && printf '%s\n' "$$text" | \
		install -D -m 644 /dev/stdin $(call destination,$(PKGCONFIGDIR)/halfpix.pc)
	for page in man/*.[1-8]; do \
		install -D -m 644 -t $(call destination,$(MANDIR))/man$${page##*.} $$page || exit; \
	done
	for page in $(FUNCTION_PAGES); do \
		ln -sf halfpix.3 $(call destination,$(MANDIR))/man3/$$page || exit; \
	done

# The folders that other programs share stay.
uninstall:
	rm -rf $(call destination,$(LIBDIR)/$(MODULE_FOLDER))
	rm -f $(call destination,$(BINDIR)/halfpix) $(call destination,$(BINDIR)/halfpix-slurm-array) \
		$(call destination,$(BASHDIR)/halfpix) $(call destination,$(ZSHDIR)/_halfpix) \
		$(call destination,$(INCLUDEDIR)/halfpix.h) $(call destination,$(PKGCONFIGDIR)/halfpix.pc) \
		$(foreach library,$(notdir $(LIBRARIES)),$(call destination,$(LIBDIR)/$(library)))
	for page in man/*.[1-8] $(FUNCTION_PAGES); do \
		rm -f $(call destination,$(MANDIR))/man$${page##*.}/$${page#man/} || exit; \
	done

# `make dist` packs the last commit, and `make deb` builds the Debian packages from that tarball.
RELEASE := halfpix-$(VERSION)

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
