// Dense layers, each activation, and the arithmetic of cooperative vectors.
//! check layered --samples 2
//! check activated --samples 8
//! check cooperative --samples 4
import ombre;

[Differentiable] float[2] layered(nn.Dense<3, 4> first, nn.Dense<4, 2> second, float x[3])
{
    return nn.softmax(second(nn.gelu(first(x))));
}

[Differentiable] float2 activated(float2 x)
{
    return nn.relu(x) + nn.leakyRelu(-x, 0.2) * nn.elu(x) + nn.sigmoid(x) * nn.tanh(x) + nn.softplus(x) * nn.silu(x);
}

[Differentiable] float cooperative(float a, float b, float c)
{
    var x = CoopVec<float, 3>(a, b, c);
    x[1] *= x[0];
    let y = fma(tanh(x), exp(x) * a, nn.sigmoid(x)) / (x * x + CoopVec<float, 3>(2.0)) - min(sin(x), cos(x));
    return y[0] + y[1] * y[2];
}
