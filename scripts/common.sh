# shellcheck shell=bash
# Shared by the other scripts: installing packages and building.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1

# shellcheck disable=SC2034 # not every script uses it
build_packages=(build-essential cmake pkg-config python3 python3-glad libassimp-dev libstb-dev libjansson-dev zlib1g-dev
    libzstd-dev libegl-dev libegl1 libegl-mesa0 libgl1-mesa-dri libcmocka-dev libgl-dev libopengl-dev libglfw3-dev libcglm-dev
    libglx-mesa0 libdeflate-dev libdraco-dev libmeshoptimizer-dev libexpat1-dev libzip-dev libwebp-dev libtiff-dev
    libopenexr-dev libpng-dev libjpeg-dev liblzf-dev liblz4-dev)

# Debian's own Python, which is the one that sees Debian's modules.
# shellcheck disable=SC2034 # not every script uses it
python=/usr/bin/python3

# With apt, installs those that are missing. Elsewhere, lists them and carries on.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This needs your system's equivalents of these Debian packages: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing missing packages: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq || echo "Could not refresh the package lists; trying the present ones." >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# build_from SOURCE FOLDER [CMAKE_OPTION]...
build_from() {
    cmake -S "$1" -B "${@:2}" --log-level=WARNING
    cmake --build "$2" --parallel "$(nproc)"
}

build() {
    build_from . "$@"
}

# conda_environment NAME PACKAGE...
# Installs packages of conda-forge into a folder of their own under build/conda, which it prints.
conda_environment() {
    local folder=$PWD/build/conda/$1
    if [[ $(cat "$folder/installed" 2>/dev/null) != "${*:2}" ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "$0 needs micromamba on PATH; install it, and run this again." >&2
            return 1
        fi
        rm -rf "$folder"
        micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
            --no-pyc "${@:2}" >&2 || return
        echo "${*:2}" >"$folder/installed"
    fi
    echo "$folder"
}
