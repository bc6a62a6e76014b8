FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
COPY fuzz/oss-fuzz/install-packages.sh /tmp/
RUN /tmp/install-packages.sh
COPY . $SRC/warpfuzz
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/warpfuzz
