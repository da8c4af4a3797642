MODULES += lib/codecs/heif:libheif
