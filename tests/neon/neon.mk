# On x86, the NEON kernels are cross-compiled and run under qemu-user. An Arm machine tests its own.
ifneq ($(if $(SANITIZE),,$(filter x86_64-%,$(MACHINE))),)
TEST_PROGRAMS += tests/neon/test_neon

.PHONY: neon-kernel-test
tests/neon/test_neon: $(KERNEL_TEST) neon-kernel-test
neon-kernel-test:
	$(MAKE) CC=aarch64-linux-gnu-gcc BUILD=build/aarch64 PKG_CONFIG=true LDFLAGS=-static CUDA=0 \
		CFLAGS=-O2 build/aarch64/tests/unit/test_kernels
endif
