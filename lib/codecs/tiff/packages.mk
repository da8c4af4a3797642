MODULES += lib/codecs/tiff:libtiff-4
