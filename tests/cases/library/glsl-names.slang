//! buffer o = 1 2 3 4 0 0 0 0 0 0 0 0 0 0 0 0 0 0
//! expect o = _ _ _ _ 7 10 15 22 31 42 17 39 1 2.5 3 1 9 2
#version 460
RWStructuredBuffer<float> o;

[numthreads(1, 1, 1)]
void computeMain()
{
    // Its columns are (1, 2) and (3, 4).
    let m = mat2(o[0], o[1], o[2], o[3]);
    mat2 square = m;
    square *= m;
    for (int i = 0; i < 4; i++) o[4 + i] = square[i / 2][i % 2];
    vec2 column = m * vec2(1, 10), row = vec2(5, 6) * m;
    o[8] = column.x;
    o[9] = column.y;
    o[10] = row.x;
    o[11] = row.y;
    bool differs = column != vec2(31, 0);
    o[12] = float(differs);
    o[13] = mix(m[0], m[1], 0.25).y;
    o[14] = mod(-o[0], o[3]);
    o[15] = mix(m[0], m[1], lessThan(m[0], vec2(0, 9))).x;
    o[16] = matrixCompMult(m, m)[1].x;
    o[17] = bitCount(findMSB(floatBitsToUint(o[0]) >> 20));
}
