# NVIDIA's cards by compute capability, named as nvidia-smi names them. Memory sizes, form factors
# and laptop editions are left out, since cards.py ignores them. So are names that NVIDIA used for
# several capabilities, such as GT 730. Checked against the PCI ID database.

"2.0": [GTX 470, GTX 480, GTX 570, GTX 580, GTX 590, Quadro 4000, Quadro 5000, Quadro 6000, Tesla C2050,
        Tesla C2070, Tesla C2075, Tesla M2070, Tesla M2090]
"2.1": [GTX 460, GTX 550 Ti, Quadro 600, Quadro 2000]
"3.0": [GTX 650, GTX 650 Ti, GTX 660, GTX 660 Ti, GTX 670, GTX 680, GTX 690, GTX 760, GTX 770, GRID K520,
        Quadro K420, Quadro K600, Quadro K2000, Quadro K4000, Quadro K4200, Quadro K5000, Tesla K10]
"3.5": [GTX 780, GTX 780 Ti, GTX TITAN, GTX TITAN Black, GTX TITAN Z, Quadro K5200, Quadro K6000, Tesla K20,
        Tesla K20c, Tesla K20m, Tesla K20X, Tesla K20Xm, Tesla K40, Tesla K40c, Tesla K40m]
"3.7": [Tesla K80]
"5.0": [GTX 745, GTX 750, GTX 750 Ti, GTX 850M, GTX 950M, GTX 960M, 840M, 930M, 930MX, 940M, 940MX, MX110, MX130,
        Quadro K620, Quadro K1200, Quadro K2200, Quadro M1000M, Quadro M1200, Quadro M2000M, Tesla M10]
"5.2": [GTX 950, GTX 960, GTX 965M, GTX 970, GTX 970M, GTX 980, GTX 980M, GTX 980 Ti, GTX TITAN X, Quadro M2000,
        Quadro M2200, Quadro M4000, Quadro M5000, Quadro M6000, Tesla M4, Tesla M6, Tesla M40, Tesla M60]
"6.0": [Quadro GP100, Tesla P100]
"6.1": [GT 1010, GT 1030, GTX 1050, GTX 1050 Ti, GTX 1060, GTX 1070, GTX 1070 Ti, GTX 1080, GTX 1080 Ti,
        TITAN X (Pascal), TITAN Xp, MX150, MX230, MX250, MX330, MX350, P102-100, P104-100, P106-100, Quadro P400,
        Quadro P520, Quadro P600, Quadro P620, Quadro P1000, Quadro P2000, Quadro P2200, Quadro P3200,
        Quadro P4000, Quadro P5000, Quadro P6000, Tesla P4, Tesla P6, Tesla P40]
"7.0": [TITAN V, Quadro GV100, Tesla V100, Tesla V100S]
"7.5": [GTX 1630, GTX 1650, GTX 1650 SUPER, GTX 1650 Ti, GTX 1660, GTX 1660 SUPER, GTX 1660 Ti, RTX 2060,
        RTX 2060 SUPER, RTX 2070, RTX 2070 SUPER, RTX 2080, RTX 2080 SUPER, RTX 2080 Ti, TITAN RTX, MX450, MX550,
        Quadro RTX 3000, Quadro RTX 4000, Quadro RTX 5000, Quadro RTX 6000, Quadro RTX 8000, T400, T500, T550,
        T600, T1000, T1200, Quadro T2000, Tesla T4, T4G, Tesla T10]
"8.0": [A30, A30X, A100, A100X, A800]
"8.6": [RTX 2050, RTX 3050, RTX 3050 Ti, RTX 3060, RTX 3060 Ti, RTX 3070, RTX 3070 Ti, RTX 3080, RTX 3080 Ti,
        RTX 3090, RTX 3090 Ti, MX570, RTX A400, RTX A500, RTX A1000, RTX A2000, RTX A3000, RTX A4000, RTX A4500,
        RTX A5000, RTX A5500, RTX A6000, A2, A10, A10G, A10M, A16, A40]
"8.9": [RTX 3050 A, RTX 4050, RTX 4060, RTX 4060 Ti, RTX 4070, RTX 4070 SUPER, RTX 4070 Ti, RTX 4070 Ti SUPER,
        RTX 4080, RTX 4080 SUPER, RTX 4090, RTX 4090 D, RTX 500 Ada, RTX 1000 Ada, RTX 2000 Ada, RTX 2000E Ada,
        RTX 3000 Ada, RTX 3500 Ada, RTX 4000 Ada, RTX 4500 Ada, RTX 5000 Ada, RTX 5880 Ada, RTX 6000 Ada, L2, L4,
        L20, L40, L40S]
"9.0": [H20, H100, H200, H800, GH200]
"10.0": [B100, B200, GB200]
"10.3": [B300, GB300]
"12.0": [RTX 5050, RTX 5060, RTX 5060 Ti, RTX 5070, RTX 5070 Ti, RTX 5080, RTX 5090, RTX 5090 D, RTX 5090 D V2,
         RTX 6000D, RTX PRO 500 Blackwell, RTX PRO 1000 Blackwell, RTX PRO 2000 Blackwell, RTX PRO 3000 Blackwell,
         RTX PRO 4000 Blackwell, RTX PRO 4500 Blackwell, RTX PRO 5000 Blackwell, RTX PRO 6000 Blackwell,
         RTX PRO 6000D Blackwell]
"12.1": [GB10, DGX Spark]
