// What the runtimes take from the C library. Each gives the float nearest to the true value, so
// the bits depend on no machine. They need the standard rounding mode.
#ifndef QX_DRIVERS_REAL_FUNCTIONS_H
#define QX_DRIVERS_REAL_FUNCTIONS_H

float qx_expf(float x);

// For any x but NaN.
float qx_tanhf(float x);

// e^x - 1, for an x below 0.
float qx_expm1f(float x);

// For a finite x above 0.
float qx_sqrtf(float x);

// For a normal x above 0.
double qx_sqrt(double x);

#endif
