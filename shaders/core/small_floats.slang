// Floats of 8 and 16 bits for storage. They are converted with integers, so they need no extension of the device.

/// Unlike `asuint`, it does not count as the source's own way to stop a derivative, so one that ends here is reported.
__intrinsic_op(bits_of) uint __bitsOf(float value);

/// The bits of the nearest such float, with ties to even. `tooLarge` stands for what is past `largest`.
uint __toSmallFloat(float value, int exponentBits, int fractionBits, uint largest, uint tooLarge)
{
    let bias = (1 << (exponentBits - 1)) - 1;
    let size = min(abs(value), 1e6);
    let exponent = max(int(asuint(size) >> 23) - 127, 1 - bias);
    let steps = uint(round(size * asfloat(uint(127 + fractionBits - exponent) << 23)));
    let bits = (uint(exponent + bias - 1) << fractionBits) + steps;
    return __bitsOf(value) >> 31 << 7 | (isnan(value) ? 0x7f : bits > largest ? tooLarge : bits);
}

float __fromSmallFloat(uint bits, int exponentBits, int fractionBits, uint largest, uint infinity)
{
    let bias = (1 << (exponentBits - 1)) - 1;
    let size = bits & 0x7f;
    let exponent = max(size >> fractionBits, 1);
    let steps = size - ((exponent - 1) << fractionBits);
    let finite = float(steps) * asfloat((127 + exponent - bias - fractionBits) << 23);
    let magnitude = size <= largest ? asuint(finite) : size == infinity ? 0x7f800000 : 0x7fc00000;
    return asfloat(bits >> 7 << 31 | magnitude);
}

uint __toBrainFloat(float value)
{
    let bits = __bitsOf(value);
    return isnan(value) ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

interface __ISmallFloat
{
    __init(float value);
    float __toFloat();
}

#define SMALL_FLOAT(Name, Bits, encoded, decoded)                      \
    [__transparent] struct Name : __ISmallFloat                        \
    {                                                                  \
        Bits __bits;                                                   \
        __init(float value) { __bits = Bits(encoded); }                \
        float __toFloat() { let bits = uint(__bits); return decoded; } \
    }
SMALL_FLOAT(BFloat16, uint16_t, __toBrainFloat(value), asfloat(bits << 16))
SMALL_FLOAT(FloatE4M3, uint8_t, __toSmallFloat(value, 4, 3, 0x7e, 0x7f), __fromSmallFloat(bits, 4, 3, 0x7e, 0))
SMALL_FLOAT(FloatE5M2, uint8_t, __toSmallFloat(value, 5, 2, 0x7b, 0x7c), __fromSmallFloat(bits, 5, 2, 0x7b, 0x7c))

// The compiler calls these for a cast from or to a small float, or a vector of them.

T __widen<T : __BuiltinArithmeticType, Small : __ISmallFloat>(Small small) { return T(small.__toFloat()); }

vector<T, N> __widen<T : __BuiltinArithmeticType, Small : __ISmallFloat, let N : int>(vector<Small, N> small)
{
    vector<T, N> wide;
    $for (i in Range(N)) wide[i] = __widen<T>(small[i]);
    return wide;
}

vector<Small, N> __narrow<Small : __ISmallFloat, T : __BuiltinArithmeticType, let N : int>(vector<T, N> wide)
{
    vector<Small, N> small;
    $for (i in Range(N)) small[i] = Small(float(wide[i]));
    return small;
}
