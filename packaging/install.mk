# `make install` and `make uninstall`.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions

# A path under DESTDIR, as one word for the shell. A leading ~/ stays outside the quotes, since not
# every shell expands it in make's arguments.
destination = $(subst '~/,~/','$(subst ','\'',$(DESTDIR)$(1))')

.PHONY: install uninstall
install: all
	install -D -m 755 -t $(call destination,$(BINDIR)) $(BUILD)/halfpix
	install -m 755 scripts/slurm-array $(call destination,$(BINDIR)/halfpix-slurm-array)
	install -D -m 644 -t $(call destination,$(BASHDIR)) $(BUILD)/completions/halfpix
	install -D -m 644 -t $(call destination,$(ZSHDIR)) $(BUILD)/completions/_halfpix
	for page in man/*.[1-8]; do \
		install -D -m 644 -t $(call destination,$(MANDIR))/man$${page##*.} $$page || exit; \
	done

# The folders stay, since other programs share them.
uninstall:
	rm -f $(call destination,$(BINDIR)/halfpix) $(call destination,$(BINDIR)/halfpix-slurm-array) \
		$(call destination,$(BASHDIR)/halfpix) $(call destination,$(ZSHDIR)/_halfpix)
	for page in man/*.[1-8]; do \
		rm -f $(call destination,$(MANDIR))/man$${page##*.}/$${page#man/} || exit; \
	done
