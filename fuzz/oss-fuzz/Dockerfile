# For OSS-Fuzz's projects/warpfuzz folder, with the other files of this folder beside it.
FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
# The address of the repository, as in project.yaml.
ARG REPOSITORY
RUN git clone --depth 1 "${REPOSITORY:?name the repository in the Dockerfile}" $SRC/warpfuzz
RUN $SRC/warpfuzz/fuzz/oss-fuzz/install-packages.sh
COPY build.sh $SRC/
WORKDIR $SRC/warpfuzz
