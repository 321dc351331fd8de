// Doubles that round exactly as the host's do. Each expression is `precise`, so that it is neither fused nor
// reordered, and has the order of its twin in base/vector.h. GLSL does not say how well a driver divides or takes a
// root, so those results are corrected by their exact remainders.

bool is_finite(double value) {
    return (unpackDouble2x32(value).y & 0x7FF00000u) != 0x7FF00000u;
}

// These three treat a NaN as the host's do.
double least(double a, double b) {
    precise double result = a < b ? a : b;
    return result;
}

double greatest(double a, double b) {
    precise double result = a > b ? a : b;
    return result;
}

double clamped(double value, double low, double high) {
    return least(greatest(value, low), high);
}

double least(dvec3 a) {
    return least(a.x, least(a.y, a.z));
}

double greatest(dvec3 a) {
    return greatest(a.x, greatest(a.y, a.z));
}

double sum_of(dvec3 a) {
    precise double sum = a.x + a.y + a.z;
    return sum;
}

double dot_of(dvec3 a, dvec3 b) {
    precise double sum = a.x * b.x + a.y * b.y + a.z * b.z;
    return sum;
}

dvec3 cross_of(dvec3 a, dvec3 b) {
    precise dvec3 product = a.yzx * b.zxy - a.zxy * b.yzx;
    return product;
}

// The normal whose length is the triangle's area.
dvec3 area_normal(dmat3 corners) {
    precise dvec3 ab = corners[1] - corners[0], ac = corners[2] - corners[0];
    precise dvec3 normal = cross_of(ab, ac) * 0.5lf;
    return normal;
}

// total - a * b, where that product is near the total. Dekker's halves of 26 bits multiply without rounding.
double remainder_of(double total, double a, double b) {
    precise dvec2 scaled = dvec2(a, b) * 134217729.0lf;
    precise dvec2 high = scaled - (scaled - dvec2(a, b));
    precise dvec2 low = dvec2(a, b) - high;
    precise double product = a * b;
    precise double error = high.x * high.y - product + high.x * low.y + low.x * high.y + low.x * low.y;
    precise double remainder = total - product - error;
    return remainder;
}

// The driver's own results. A test defines this to make them as rough as GLSL allows.
#ifndef ROUGH
#define ROUGH(result) (result)
#endif

// Two steps of Newton's method are enough for a driver that has only a float's precision.
double divided(double a, double b) {
    precise double quotient = ROUGH(a / b);
    for (int turn = 0; turn < 2; turn++) {
        precise double better = quotient + ROUGH(remainder_of(a, quotient, b) / b);
        quotient = is_finite(better) && quotient != 0.0lf ? better : quotient;
    }
    return quotient;
}

double root_of(double a) {
    precise double root = ROUGH(sqrt(a));
    for (int turn = 0; turn < 2; turn++) {
        precise double better = root + ROUGH(remainder_of(a, root, root) / (root + root));
        root = is_finite(better) ? better : root;
    }
    return root;
}

// False, and no change, if the vector's length is 0 or not finite.
bool normalise(inout dvec3 vector) {
    double scale = divided(1.0lf, root_of(dot_of(vector, vector)));
    bool has_length = is_finite(scale) && scale != 0.0lf;
    precise dvec3 scaled = vector * scale;
    vector = has_length ? scaled : vector;
    return has_length;
}
