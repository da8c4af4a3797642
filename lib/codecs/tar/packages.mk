MODULES += lib/codecs/tar:libarchive
