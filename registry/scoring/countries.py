"""Nations, by the three-letter codes used in bridge: the IOC's, plus those that only bridge has."""

import unicodedata
from functools import lru_cache

# Our code, ISO alpha-2, ISO alpha-3, then the English name and other usual spellings.
_TABLE = """
AFG AF AFG Afghanistan; AIA AI AIA Anguilla; ALB AL ALB Albania; ALG DZ DZA Algeria; AND AD AND Andorra;
ANG AO AGO Angola; ANT AG ATG Antigua and Barbuda; ARG AR ARG Argentina; ARM AM ARM Armenia;
ARU AW ABW Aruba; ASA AS ASM American Samoa; AUS AU AUS Australia; AUT AT AUT Austria|Österreich;
AZE AZ AZE Azerbaijan; BAH BS BHS Bahamas; BAN BD BGD Bangladesh; BAR BB BRB Barbados; BDI BI BDI Burundi;
BEL BE BEL Belgium; BEN BJ BEN Benin; BER BM BMU Bermuda; BHU BT BTN Bhutan;
BIH BA BIH Bosnia and Herzegovina|Bosnia; BIZ BZ BLZ Belize; BLR BY BLR Belarus; BOL BO BOL Bolivia;
BOT BW BWA Botswana; BRA BR BRA Brazil|Brasil; BRN BH BHR Bahrain; BRU BN BRN Brunei; BUL BG BGR Bulgaria;
BUR BF BFA Burkina Faso; CAF CF CAF Central African Republic; CAM KH KHM Cambodia; CAN CA CAN Canada;
CAY KY CYM Cayman Islands; CGO CG COG Congo; CHA TD TCD Chad; CHI CL CHL Chile;
CHN CN CHN China|People's Republic of China; CIV CI CIV Côte d'Ivoire|Ivory Coast; CMR CM CMR Cameroon;
COD CD COD DR Congo|Democratic Republic of the Congo; COK CK COK Cook Islands; COL CO COL Colombia;
COM KM COM Comoros; CPV CV CPV Cabo Verde|Cape Verde; CRC CR CRI Costa Rica; CRO HR HRV Croatia;
CUB CU CUB Cuba; CUW CW CUW Curaçao; CYP CY CYP Cyprus; CZE CZ CZE Czechia|Czech Republic;
DEN DK DNK Denmark|Danmark; DJI DJ DJI Djibouti; DMA DM DMA Dominica; DOM DO DOM Dominican Republic;
ECU EC ECU Ecuador; EGY EG EGY Egypt; ENG - - England; ERI ER ERI Eritrea; ESA SV SLV El Salvador;
ESP ES ESP Spain|España; EST EE EST Estonia; ETH ET ETH Ethiopia; FIJ FJ FJI Fiji; FIN FI FIN Finland|Suomi;
FRA FR FRA France; FRO FO FRO Faroe Islands|FAR; FSM FM FSM Micronesia; GAB GA GAB Gabon; GAM GM GMB Gambia;
GBR GB GBR Great Britain|United Kingdom|UK|Britain; GBS GW GNB Guinea-Bissau; GEO GE GEO Georgia;
GEQ GQ GNQ Equatorial Guinea; GER DE DEU Germany|Deutschland; GGY GG GGY Guernsey; GHA GH GHA Ghana;
GIB GI GIB Gibraltar; GLP GP GLP Guadeloupe; GRE GR GRC Greece; GRL GL GRL Greenland; GRN GD GRD Grenada;
GUA GT GTM Guatemala; GUF GF GUF French Guiana; GUI GN GIN Guinea; GUM GU GUM Guam; GUY GY GUY Guyana;
HAI HT HTI Haiti; HKG HK HKG Hong Kong, China|Hong Kong|China Hong Kong; HON HN HND Honduras;
HUN HU HUN Hungary; IMN IM IMN Isle of Man; INA ID IDN Indonesia; IND IN IND India; IRI IR IRN Iran;
IRL IE IRL Ireland|Éire|Republic of Ireland; IRQ IQ IRQ Iraq; ISL IS ISL Iceland; ISR IL ISR Israel;
ISV VI VIR US Virgin Islands; ITA IT ITA Italy|Italia; IVB VG VGB British Virgin Islands;
JAM JM JAM Jamaica; JEY JE JEY Jersey; JOR JO JOR Jordan; JPN JP JPN Japan; KAZ KZ KAZ Kazakhstan;
KEN KE KEN Kenya; KGZ KG KGZ Kyrgyzstan; KIR KI KIR Kiribati;
KOR KR KOR Korea|South Korea|Republic of Korea; KOS XK XKX Kosovo; KSA SA SAU Saudi Arabia;
KUW KW KWT Kuwait; LAO LA LAO Laos; LAT LV LVA Latvia; LBA LY LBY Libya; LBN LB LBN Lebanon|LIB;
LBR LR LBR Liberia; LCA LC LCA Saint Lucia; LES LS LSO Lesotho; LIE LI LIE Liechtenstein;
LTU LT LTU Lithuania; LUX LU LUX Luxembourg; MAC MO MAC Macau, China|Macau|Macao|China Macau;
MAD MG MDG Madagascar; MAR MA MAR Morocco; MAS MY MYS Malaysia; MAW MW MWI Malawi; MDA MD MDA Moldova;
MDV MV MDV Maldives; MEX MX MEX Mexico; MGL MN MNG Mongolia; MHL MH MHL Marshall Islands;
MKD MK MKD North Macedonia|Macedonia; MLI ML MLI Mali; MLT MT MLT Malta; MNE ME MNE Montenegro;
MON MC MCO Monaco; MOZ MZ MOZ Mozambique; MRI MU MUS Mauritius; MSR MS MSR Montserrat;
MTN MR MRT Mauritania; MTQ MQ MTQ Martinique; MYA MM MMR Myanmar|Burma; NAM NA NAM Namibia;
NCA NI NIC Nicaragua; NCL NC NCL New Caledonia; NED NL NLD Netherlands|Holland|Nederland; NEP NP NPL Nepal;
NGR NG NGA Nigeria; NIG NE NER Niger; NIR - - Northern Ireland; NOR NO NOR Norway|Norge; NRU NR NRU Nauru;
NZL NZ NZL New Zealand; OMA OM OMN Oman; PAK PK PAK Pakistan; PAN PA PAN Panama; PAR PY PRY Paraguay;
PER PE PER Peru; PHI PH PHL Philippines; PLE PS PSE Palestine; PLW PW PLW Palau;
PNG PG PNG Papua New Guinea; POL PL POL Poland|Polska; POR PT PRT Portugal; PRK KP PRK North Korea;
PUR PR PRI Puerto Rico; PYF PF PYF French Polynesia|Tahiti; QAT QA QAT Qatar; REU RE REU Réunion;
ROU RO ROU Romania|ROM; RSA ZA ZAF South Africa; RUS RU RUS Russia|Russian Federation; RWA RW RWA Rwanda;
SAM WS WSM Samoa; SCO - - Scotland; SEN SN SEN Senegal; SEY SC SYC Seychelles; SGP SG SGP Singapore|SIN;
SKN KN KNA Saint Kitts and Nevis; SLE SL SLE Sierra Leone; SLO SI SVN Slovenia; SMR SM SMR San Marino;
SOL SB SLB Solomon Islands; SOM SO SOM Somalia; SRB RS SRB Serbia; SRI LK LKA Sri Lanka;
SSD SS SSD South Sudan; STP ST STP Sao Tome and Principe; SUD SD SDN Sudan;
SUI CH CHE Switzerland|Schweiz|Suisse; SUR SR SUR Suriname; SVK SK SVK Slovakia; SWE SE SWE Sweden|Sverige;
SWZ SZ SWZ Eswatini|Swaziland; SXM SX SXM Sint Maarten; SYR SY SYR Syria; TAN TZ TZA Tanzania;
TCA TC TCA Turks and Caicos Islands; TGA TO TON Tonga; THA TH THA Thailand; TJK TJ TJK Tajikistan;
TKM TM TKM Turkmenistan; TLS TL TLS Timor-Leste; TOG TG TGO Togo; TPE TW TWN Chinese Taipei|Taiwan;
TTO TT TTO Trinidad and Tobago; TUN TN TUN Tunisia; TUR TR TUR Türkiye|Turkey; TUV TV TUV Tuvalu;
UAE AE ARE United Arab Emirates; UGA UG UGA Uganda; UKR UA UKR Ukraine; URU UY URY Uruguay;
USA US USA United States|United States of America; UZB UZ UZB Uzbekistan; VAN VU VUT Vanuatu;
VEN VE VEN Venezuela; VIE VN VNM Vietnam; VIN VC VCT Saint Vincent and the Grenadines; WAL - - Wales;
YEM YE YEM Yemen; ZAM ZM ZMB Zambia; ZIM ZW ZWE Zimbabwe;
"""
_NATIONS = [entry.strip().split(" ", 3) for entry in _TABLE.split(";")[:-1]]

COUNTRIES: dict[str, str] = {code: names.split("|")[0] for code, _, _, names in _NATIONS}
ISO_CODES: dict[str, str] = {code: two for code, two, _, _ in _NATIONS if two != "-"}


def _key(written: str) -> str:
    text = unicodedata.normalize("NFKD", written).casefold().replace("&", " and ").strip()
    words = text.removeprefix("the ").replace("saint ", "st ")
    return "".join(filter(str.isalnum, words))


_CODES = {
    _key(spelling): code
    for code, two, three, names in _NATIONS
    for spelling in (two, three, *names.split("|"))
    if spelling != "-"
}
# Where the two lists clash, ours wins: BRN is Bahrain, though ISO gives it to Brunei.
_CODES.update({code.lower(): code for code in COUNTRIES})


@lru_cache(maxsize=4096)
def country_code(written: str) -> str:
    """Our code for a code or a name, in any letter case. Empty if we do not know it."""
    # "N/A" would otherwise be NA, Namibia.
    return "" if "/" in written else _CODES.get(_key(written), "")
