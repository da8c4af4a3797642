MODULES += lib/codecs/gif
# giflib has no file for pkg-config.
%/halfpix-gif.so: private HP_LIBS += -lgif
