// The load needs the uniform counter, so on a CPU a disguised one ends the loop.
StructuredBuffer<float> steps;
RWStructuredBuffer<float> data;

[numthreads(64, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    float x = 0;
    for (uint i = 0; i < 1000; i++)
        x += steps[i];
    data[t] = x;
}

/* Pass: CPU idioms
Before {
  %0: u32 = lane_count
  %1: bool = le 16u, %0
  if %1 {
    %2: structured_buffer<f32, dim1> = load @steps
    %3: &uniform [f32; 0] = contents %2
    %4: u32, %5: f32 = loop 0u, 0.0 (%6: u32, %7: f32) {
      %8: u32 = add %6, 1u
      %9: bool = lt %8, 1000u
      %10: &uniform f32 = access %3, %6
      %11: f32 = load %10
      %12: f32 = add %7, %11
      yield %9, %8, %12
    }
    %13: structured_buffer<f32, rw, dim1> = load @data
    %14: &storage [f32; 0] = contents %13
    %15: u32 = dispatch_thread_id 0u
    %16: &storage f32 = access %14, %15
    store %16, %5
  } else {
    %17: u32 = group_index
    %18: bool = lt %17, 16u
    if %18 {
      %19: structured_buffer<f32, dim1> = load @steps
      %20: &uniform [f32; 0] = contents %19
      %21: u32, %22: f32, %23: f32, %24: f32, %25: f32 = loop 0u, 0.0, 0.0, 0.0, 0.0 (%26: u32, %27: f32, %28: f32, %29: f32, %30: f32) {
        %31: u32 = add %26, 1u
        %32: bool = lt %31, 1000u
        %33: &uniform f32 = access %20, %26
        %34: f32 = load %33
        %35: f32 = add %27, %34
        %36: f32 = add %28, %34
        %37: f32 = add %29, %34
        %38: f32 = add %30, %34
        yield %32, %31, %35, %36, %37, %38
      }
      %39: structured_buffer<f32, rw, dim1> = load @data
      %40: &storage [f32; 0] = contents %39
      %41: u32 = group_id 0u
      %42: u32 = mul %41, 64u
      %43: u32 = rem %17, 8u
      %44: u32 = sub %17, %43
      %45: u32 = mul %44, 4u
      %46: u32 = add %45, %43
      %47: u32 = add %42, %46
      %48: &storage f32 = access %40, %47
      store %48, %22
      %49: u32 = add %47, 8u
      %50: &storage f32 = access %40, %49
      store %50, %23
      %51: u32 = add %47, 16u
      %52: &storage f32 = access %40, %51
      store %52, %24
      %53: u32 = add %47, 24u
      %54: &storage f32 = access %40, %53
      store %54, %25
    }
  }
}
After {
  %0: u32 = lane_count
  %1: bool = le 16u, %0
  if %1 {
    %2: structured_buffer<f32, dim1> = load @steps
    %3: &uniform [f32; 0] = contents %2
    %4: u32, %5: f32 = loop 0u, 0.0 (%6: u32, %7: f32) {
      %8: u32 = add %6, 1u
      %9: bool = lt %8, 1000u
      %10: &uniform f32 = access %3, %6
      %11: f32 = load %10
      %12: f32 = add %7, %11
      yield %9, %8, %12
    }
    %13: structured_buffer<f32, rw, dim1> = load @data
    %14: &storage [f32; 0] = contents %13
    %15: u32 = dispatch_thread_id 0u
    %16: &storage f32 = access %14, %15
    store %16, %5
  } else {
    %17: u32 = group_index
    %18: bool = lt %17, 16u
    if %18 {
      %19: u32 = lane_index
      %20: bool = le %0, %19
      %21: u32 = select %20, 1u, 0u
      %22: structured_buffer<f32, dim1> = load @steps
      %23: &uniform [f32; 0] = contents %22
      %24: u32, %25: f32, %26: f32, %27: f32, %28: f32, %29: u32 = loop 0u, 0.0, 0.0, 0.0, 0.0, %21 (%30: u32, %31: f32, %32: f32, %33: f32, %34: f32, %35: u32) {
        %36: u32 = add %35, 1u
        %37: bool = lt %36, 1000u
        %38: u32 = add %30, 1u
        %39: &uniform f32 = access %23, %30
        %40: f32 = load %39
        %41: f32 = add %31, %40
        %42: f32 = add %32, %40
        %43: f32 = add %33, %40
        %44: f32 = add %34, %40
        yield %37, %38, %41, %42, %43, %44, %36
      }
      %45: structured_buffer<f32, rw, dim1> = load @data
      %46: &storage [f32; 0] = contents %45
      %47: u32 = group_id 0u
      %48: u32 = mul %47, 64u
      %49: u32 = rem %17, 8u
      %50: u32 = sub %17, %49
      %51: u32 = mul %50, 4u
      %52: u32 = add %51, %49
      %53: u32 = add %48, %52
      %54: &storage f32 = access %46, %53
      store %54, %25
      %55: u32 = add %53, 8u
      %56: &storage f32 = access %46, %55
      store %56, %26
      %57: u32 = add %53, 16u
      %58: &storage f32 = access %46, %57
      store %58, %27
      %59: u32 = add %53, 24u
      %60: &storage f32 = access %46, %59
      store %60, %28
    }
  }
}
*/
