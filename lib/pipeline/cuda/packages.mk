# The libraries' CUDA back end. cuda/cuda.mk gives this module its objects.
MODULES += lib/pipeline/cuda
